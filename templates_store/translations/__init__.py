"""Which translations need work, and exchanging them with translators outside."""
