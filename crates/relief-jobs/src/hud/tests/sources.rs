use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::Path;

use relief_io::ReadOptions;

use super::super::run::POLL;
use super::*;
use crate::Silent;

const HEADING: &str = "t,x,y,z,qx,qy,qz,qw,dx,dy,dz,range\n";

fn until<T>(source: &mut Source, mut wanted: impl FnMut(Next) -> Option<T>) -> T {
    (0..2000).find_map(|_| wanted(source.next(POLL).unwrap())).expect("it never came")
}

#[test]
fn a_port_that_hears_no_position_says_so() {
    let mut source = Source::open("udp://127.0.0.1:0", &ReadOptions::default(), &[]).unwrap();
    std::net::UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"noise", source.address().unwrap()).unwrap();
    assert_eq!(source.next(POLL).unwrap(), Next::Nothing);
    source.close().unwrap();
    assert!(source.next(POLL).unwrap_err().to_string().contains("position"));
}

#[test]
fn a_link_that_drops_is_tried_again_and_nmea_hears_nothing() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let name = format!("tcp://{}", server.local_addr().unwrap());
    let mut source = Source::open(&name, &ReadOptions::default(), &[]).unwrap();
    let second =
        |second: u32| format!("$GPGGA,12000{second},4100.00{second},N,07000.0,W,1,8,,,,,,,\n$SDDPT,{second},0\n");
    let depth = |next| if let Next::Reading(Reading::Beam(beam)) = next { beam.range } else { None };

    server.accept().unwrap().0.write_all((second(1) + &second(2)).as_bytes()).unwrap();
    assert_eq!([until(&mut source, depth), until(&mut source, depth)], [1.0, 2.0]);
    until(&mut source, |next| matches!(next, Next::Dropped(_)).then_some(()));
    let (mut peer, _) = server.accept().unwrap();
    peer.write_all(second(3).as_bytes()).unwrap();
    assert_eq!(until(&mut source, depth), 3.0);
    drop(source);
    assert_eq!(peer.read(&mut [0; 9]).unwrap(), 0);
}

#[test]
fn a_flight_and_a_terrain_must_both_be_placed_or_neither() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        Data::from(folder.path().join(name))
    };
    let mut request = HudRequest::new(folder.path().join("log.csv"));
    write("log.csv", &format!("{HEADING}0,0,0,30,0,0,0,1,1,0,0,\n"));
    request.resume = Some(write("land.csv", "lon,lat,z\n7.99,46.99,510\n8.02,46.99,510\n8,47.02,510\n"));
    for origin in [None, Some(vec![8.0, 47.0])] {
        request.read.origin = origin;
        assert_eq!(hud(&request, &Silent).unwrap_err().option(), Some("origin"));
    }
    request.read.origin = Some(vec![8.0, 47.0, 500.0]);
    assert!((hud(&request, &Silent).unwrap().min_clearance.unwrap() - 20.0).abs() < 1e-6);

    request.resume = Some(write("own.csv", "x,y,z\n-9,-9,1\n9,-9,1\n0,9,1\n"));
    assert!((hud(&request, &Silent).unwrap().min_clearance.unwrap() - 29.0).abs() < 1e-6);
}

#[test]
fn a_flight_that_is_moved_leaves_the_earlier_scan_where_it_is() {
    let mut scanner = relief::terrain::Scanner::new(Default::default()).unwrap();
    scanner.extend(&[Vec3::ZERO, Vec3::X, Vec3::Y]).unwrap();
    let mut flight = Flight::resume(&FlightOptions::default(), scanner).unwrap();
    flight.take(&beam(0.0, Vec3::new(2.0, 2.0, 9.0), Vec3::new(2.0, 2.0, 0.0))).unwrap();
    flight.take(&Reading::Moved(Vec3::new(1.0, 0.0, 500.0))).unwrap();
    assert_eq!(flight.scanner().to_mesh().vertices(), [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::new(3.0, 2.0, 500.0)]);
    assert_eq!((flight.model().len(), flight.now().unwrap().1.translation.z), (2, 509.0));
}

#[test]
fn the_ground_is_saved_as_it_grows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ground.obj");
    let output = Output::new(&path, &[] as &[&Path]).unwrap();
    let mut keeper = GroundKeeper::new(vec![output], None, Default::default());
    let flight = surveyed(|_| 1.0);
    keeper.keep(&flight, false).and_then(|()| keeper.wait()).unwrap();
    assert!(!path.exists());
    keeper.keep(&flight, true).and_then(|()| keeper.wait()).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap().matches("v ").count(), 61 * 21);
}
