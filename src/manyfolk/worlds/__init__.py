"""The places where people live: each world is a folder, and none imports another."""
