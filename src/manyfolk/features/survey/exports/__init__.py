"""The files that a survey's client gets: a banner workbook, and a row for each respondent."""
