"""Rules for text: literals, string functions, regular expressions and JSON."""
