"""Surveys: questions, real respondents, people's answers, and the estimates by each method with their scores."""
