"""Results that were played elsewhere: reading their files, and storing them as matches."""
