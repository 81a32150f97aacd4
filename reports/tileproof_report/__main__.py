from tileproof_report.cli import app

if __name__ == "__main__":
    app(prog_name="tileproof-report")
