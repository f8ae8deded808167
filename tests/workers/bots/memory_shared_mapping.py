import mmap
import time

held = mmap.mmap(-1, 200 * 2**20)
for _ in range(200):
    held.write(b"x" * 2**20)
time.sleep(120)
