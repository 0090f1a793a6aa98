"""`Results` and the ways into it. Every check on input lives here."""
