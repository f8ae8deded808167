import time

from turns import idle

idle()
while time.process_time() < 30:
    pass
