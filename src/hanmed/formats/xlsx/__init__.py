"""The inside of an .xlsx file, so that a user's workbook can be given back with nothing lost."""
