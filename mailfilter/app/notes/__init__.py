"""The notes that we put in an inbox. Only `sending.py` delivers; the other modules compose."""
