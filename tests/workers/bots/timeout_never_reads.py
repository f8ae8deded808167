import time

print("go\n" * 1000)
time.sleep(120)
