use simtick::{Cause, Outcome, Pacer, Periodic, Time};

fn main() -> simtick::Result<()> {
    let ticker = Periodic::rate(100, 1, Time::ZERO)?;
    let mut pacer = Pacer::new(Some(ticker.into()), Time::ZERO)?;
    let end = Time::from_secs_f64(0.05)?;
    while let Outcome::Step(step) = pacer.wait(Some(end), None)? {
        match step.cause {
            Cause::Limit => break,
            _ => println!("tick at {:.2} s", step.time.as_secs_f64()),
        }
    }
    Ok(())
}
