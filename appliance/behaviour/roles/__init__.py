"""Recognising who is the tagger from how players move."""
