import os
import time

from turns import idle, log

children = 0
try:
    while children < 100:
        if not os.fork():
            time.sleep(120)
            os._exit(0)
        children += 1
except BlockingIOError:
    pass
log(children)
idle()
