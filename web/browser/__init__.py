"""What a browser lacks, in small stand-ins, so that the package runs there unchanged."""
