"""The one table reader. A column or row that could change the result is either used or asked about."""
