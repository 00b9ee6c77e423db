UNSAFE = {"run.py": "import os\n\n\ndef run(request):\n    os.system(request.args['name'])\n\n\nVIEWS = [run]\n"}
SAFE = {"run.py": "def run(request):\n    return request.args['name']\n\n\nVIEWS = [run]\n"}
