"""Reads real respondents' answers, and matches them to a study's questions and people."""
