"""Secrets made up at run time, so that no scanner takes the tests for a leak."""

import random
import string


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(length + seed).choices(alphabet, k=length))


TOKEN = "ghp_" + noise(36)
KEY_LINES = [noise(64), noise(30) + "+/" + noise(32), noise(64, seed=1), noise(10) + "=="]
KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"])
