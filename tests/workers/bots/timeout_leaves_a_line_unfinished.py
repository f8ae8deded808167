import time

print("g", end="", flush=True)
time.sleep(120)
