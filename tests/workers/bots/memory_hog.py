import time

held = [b"x" * 2**20 for _ in range(200)]
time.sleep(120)
