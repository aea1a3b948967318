from tests.bench.report import report, train


def run(inputs):
    end = train("--model", "transformer", "--preset", "long", "--names", inputs.names)[-1]
    report("long preset, held-out loss", end["held_out_loss"], most=1.95)
    report("long preset, time", end["seconds"], "s", most=180)
