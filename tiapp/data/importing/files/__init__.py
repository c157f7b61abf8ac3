"""CSV files, workbooks and pools of them, as one `Sheet` of text."""
