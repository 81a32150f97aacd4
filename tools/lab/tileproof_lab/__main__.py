from tileproof_lab.cli import app

app(prog_name="tileproof-lab")
