"""The rules that need code. Each module holds one family; the rulebook finds them all."""
