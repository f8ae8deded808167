import time

while time.process_time() < 30:
    pass
