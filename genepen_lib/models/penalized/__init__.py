"""Logistic, least-squares and Cox regression with a penalty, at one α or tuned."""
