"""The National Court Register (Krajowy Rejestr Sądowy), through its open API."""
