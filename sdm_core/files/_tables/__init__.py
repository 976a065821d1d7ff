"""From a table of cells to patterns: which rows are data, what each column is for, and what the cells mean."""
