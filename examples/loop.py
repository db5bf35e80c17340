import simtick

with simtick.Pacer(0.01) as pacer:
    for step in pacer.ticks(until=0.05):
        print(f"tick at {step.seconds:.2f} s")
