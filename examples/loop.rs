use simtick::{Cause, Pacer, Periodic, Time};

fn main() -> simtick::Result<()> {
    let ticker = Periodic::rate(100, 1, Time::ZERO)?;
    let mut pacer = Pacer::new(Some(ticker.into()), Time::ZERO)?;
    for step in pacer.until(Time::from_secs_f64(0.05)?) {
        let step = step?;
        if step.cause != Cause::Limit {
            println!("tick at {:.2} s", step.time.as_secs_f64());
        }
    }
    Ok(())
}
