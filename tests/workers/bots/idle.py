from turns import idle

idle()
