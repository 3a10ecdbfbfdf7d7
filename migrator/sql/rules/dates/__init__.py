"""Rules for dates, times, time zones and intervals."""
