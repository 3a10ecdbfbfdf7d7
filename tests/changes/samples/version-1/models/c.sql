select guess(d)
