import os
import time

os.fork()
os.fork()
held = b"x" * 30 * 2**20
time.sleep(120)
