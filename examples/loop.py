import simtick

with simtick.Pacer(0.01) as pacer:
    for step in pacer.until(0.05):
        if step.cause is simtick.Cause.TICK:
            print(f"tick at {float(step.time):.2f} s")
