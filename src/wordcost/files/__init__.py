"""Reading files as people save them, and writing tables for programs and spreadsheets."""
