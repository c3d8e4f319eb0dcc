"""Typed state, records and reducers. No I/O."""
