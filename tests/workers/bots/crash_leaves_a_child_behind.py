import os
import time

if not os.fork():
    time.sleep(120)
os._exit(3)
