import multiprocessing

from turns import idle, log

with multiprocessing.get_context("fork").Pool(2) as pool:
    log(sum(pool.map(abs, [-1, -2, -3])))
idle()
