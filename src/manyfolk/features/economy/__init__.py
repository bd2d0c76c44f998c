"""Households, firms, a government, a bank and a statistics bureau, joined by one ledger."""
