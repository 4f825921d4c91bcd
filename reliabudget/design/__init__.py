"""What a workflow is: blocks, edits, and the files that hold them."""
