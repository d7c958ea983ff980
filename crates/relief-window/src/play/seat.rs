//! A session that stays connected while the window draws nothing, as when it is minimised.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use relief_sim::{Input, NetError, Session};

use crate::shell::lock;

/// How long the window may be silent before the keeper takes over, and how often that then plays.
const SILENCE: Duration = Duration::from_secs(1);
const BEAT: Duration = Duration::from_millis(100);

pub(super) struct Table {
    pub session: Session,
    last_frame: Instant,
    /// What the keeper met, for the window to report.
    lost: Option<NetError>,
}

impl Table {
    pub fn advance(&mut self, input: Input, seconds: f64) -> Result<(), NetError> {
        self.last_frame = Instant::now();
        self.lost.take().map_or_else(|| self.session.advance(input, seconds), Err)
    }

    fn stand_still(&mut self) {
        if self.last_frame.elapsed() > SILENCE && self.lost.is_none() {
            let me = self.session.me();
            let mut input = Input::default();
            input.heading = me.heading;
            input.pitch = me.pitch;
            self.lost = self.session.advance(input, BEAT.as_secs_f64()).err();
        }
    }
}

pub(super) struct Seat {
    table: Arc<Mutex<Table>>,
    /// The thread ends when the sender is dropped. A game for one has none, and so pauses.
    keeper: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Seat {
    pub fn new(session: Session) -> Self {
        let is_shared = session.address().is_some();
        let table = Arc::new(Mutex::new(Table { session, last_frame: Instant::now(), lost: None }));
        let keeper = is_shared.then(|| {
            let (stop, stopped) = mpsc::channel();
            let table = table.clone();
            let keep = move || {
                while stopped.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout) {
                    lock(&table).stand_still();
                }
            };
            (stop, std::thread::spawn(keep))
        });
        Self { table, keeper }
    }

    pub fn lock(&self) -> MutexGuard<'_, Table> {
        lock(&self.table)
    }
}

impl Drop for Seat {
    /// Waits for the keeper, so that the session takes its leave before the program ends.
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.keeper.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}
