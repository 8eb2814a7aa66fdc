"""Logistic regression with a penalty, at one α or tuned."""
