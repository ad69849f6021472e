"""How well a method does on text whose author is known."""
