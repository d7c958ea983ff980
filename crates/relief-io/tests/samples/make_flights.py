"""Writes flights/, one flight in each format: pip install mcap-ros2-support pymavlink pyulog scipy.

The vehicle is 30 m above 8° E, 47° N, 500 m and rolls, pitches and turns. Ten returns lie on the plane z = 0.1 x - 0.2 y.
The two onboard logs have no writers of their own, so their makers' readers check them.
"""

import struct
from pathlib import Path

import numpy as np
from mcap.writer import CompressionType
from mcap_ros2.writer import Writer
from pymavlink import mavutil
from pymavlink.dialects.v20 import ardupilotmega as mav
from pyulog import ULog
from scipy.spatial.transform import Rotation

OUT = Path(__file__).parent / "flights"
HOME = np.array([8.0, 47.0, 500.0])
PER_DEGREE = np.array([76_056.0, 111_170.8, 1])
DOWN = 25


def steps():
    """The time, the place east, north and up, the autopilot's angles, and the range along its down axis."""
    for step in range(1, 11):
        place, angles = np.array([step * 1.0, step**2 / 10, 30]), [0.03 * step, -0.15, 0.5 * step - 2]
        north, east, down = Rotation.from_euler("xyz", angles).apply([0, 0, 1])
        normal = np.array([-0.1, 0.2, 1])
        yield step / 10, place, angles, -(normal @ place) / (normal @ [east, north, -down])


def tlog():
    link, records = mav.MAVLink(None, srcSystem=1, srcComponent=1), []
    for t, place, angles, distance in steps():
        ms, (lon, lat, height) = round(1000 * t), HOME + place / PER_DEGREE
        for message in (
            link.heartbeat_encode(mav.MAV_TYPE_HEXAROTOR, mav.MAV_AUTOPILOT_ARDUPILOTMEGA, 0, 0, 4),
            link.attitude_encode(ms, *angles, 0, 0, 0),
            link.global_position_int_encode(ms, round(lat * 1e7), round(lon * 1e7), round(height * 1e3), 0, 0, 0, 0, 0),
            link.local_position_ned_encode(ms, place[1], place[0], -place[2], 0, 0, 0),
            link.vfr_hud_encode(0, 0, 0, 0, 0, 0),
            link.rangefinder_encode(distance, 0),
            link.distance_sensor_encode(ms, 20, 12000, round(100 * distance), 0, 0, DOWN, 0),
        ):
            records.append(round(1.7e15 + 1e6 * t).to_bytes(8, "big") + message.pack(link))
    (OUT / "flight.tlog").write_bytes(b"".join(records))


def dataflash():
    layouts = {
        "FMT": (128, "BBnNZ", "<BB4s16s64s", "Type,Length,Name,Format,Columns"),
        "MSG": (1, "QZ", "<Q64s", "TimeUS,Message"),
        "ATT": (2, "QccC", "<QhhH", "TimeUS,Roll,Pitch,Yaw"),
        "POS": (3, "QLLf", "<Qiif", "TimeUS,Lat,Lng,Alt"),
        "RFND": (4, "QBfBB", "<QBfBB", "TimeUS,Instance,Dist,Stat,Orient"),
    }
    records = [
        ("FMT", number, struct.calcsize(shape) + 3, name.encode(), form.encode(), columns.encode())
        for name, (number, form, shape, columns) in layouts.items()
    ]
    records.append(("MSG", 50_000, b"ArduCopter V4.6.0"))
    for t, place, angles, distance in steps():
        us, (lon, lat, height), (roll, pitch, yaw) = round(1e6 * t), HOME + place / PER_DEGREE, np.degrees(angles)
        records.append(("ATT", us, round(100 * roll), round(100 * pitch), round(100 * (yaw % 360))))
        records.append(("POS", us, round(lat * 1e7), round(lon * 1e7), height))
        records += [("RFND", us, 0, distance, 4, DOWN), ("RFND", us, 1, 40, 3, 0)]
    packed = (bytes([0xA3, 0x95, layouts[name][0]]) + struct.pack(layouts[name][2], *row) for name, *row in records)
    (OUT / "flight.bin").write_bytes(b"".join(packed))
    assert mavutil.mavlink_connection(str(OUT / "flight.bin")).recv_match(type="ATT").Pitch == -8.59


def ulog():
    def record(kind, body):
        return struct.pack("<Hc", len(body), kind) + body

    topics = {
        "vehicle_attitude": ("4f", "float[4] q;"),
        "vehicle_local_position": (
            "dd4f??",
            "double ref_lat;double ref_lon;float x;float y;float z;float ref_alt;bool xy_valid;bool xy_global;",
        ),
        "distance_sensor": (
            "3fbB",
            "float min_distance;float max_distance;float current_distance;int8_t signal_quality;uint8_t orientation;",
        ),
    }
    data = [b"ULog\x01\x12\x35\x01" + bytes(8), record(b"B", bytes(40))]
    data += [record(b"F", f"{name}:uint64_t timestamp;{fields}".encode()) for name, (_, fields) in topics.items()]
    data.append(record(b"P", b"\x10int32_t MAV_TYPE" + struct.pack("<i", 2)))
    data += [record(b"A", struct.pack("<BH", 0, number) + name.encode()) for number, name in enumerate(topics)]
    for t, (east, north, up), angles, distance in steps():
        rows = [
            (0, Rotation.from_euler("xyz", angles).as_quat(scalar_first=True)),
            (1, (HOME[1], HOME[0], north, east, -up, HOME[2], True, True)),
            (2, (0.2, 120, distance, -1, DOWN)),
            (2, (0.2, 120, 7, 0, DOWN)),
        ]
        shapes = [shape for shape, _ in topics.values()]
        data += [record(b"D", struct.pack("<HQ" + shapes[k], k, round(1e6 * t), *row)) for k, row in rows]
    (OUT / "flight.ulg").write_bytes(b"".join(data))
    assert len(ULog(str(OUT / "flight.ulg")).get_dataset("distance_sensor").data["timestamp"]) == 20


ROS = {
    "builtin_interfaces/Time": "int32 sec;uint32 nanosec",
    "std_msgs/Header": "builtin_interfaces/Time stamp;string frame_id",
    "geometry_msgs/Pose": "float64[3] position;float64[4] orientation",
    "geometry_msgs/TransformStamped": "std_msgs/Header header;string child_frame_id;geometry_msgs/Pose pose",
    "sensor_msgs/PointField": "string name;uint32 offset;uint8 datatype;uint32 count",
}
MESSAGES = {
    "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms",
    "nav_msgs/msg/Odometry": ROS["geometry_msgs/TransformStamped"],
    "sensor_msgs/msg/PointCloud2": "std_msgs/Header header;uint32 height;uint32 width;sensor_msgs/PointField[] fields;"
    "bool is_bigendian;uint32 point_step;uint32 row_step;uint8[] data;bool is_dense",
}


def bag(name, compression, odometry_topics):
    """Without a place on Earth. The lidar hangs from a mast, and the mounts are stored last."""

    def header(t, frame):
        return {"stamp": {"sec": int(t), "nanosec": round(t % 1 * 1e9)}, "frame_id": frame}

    def stamped(t, parent, child, place, turn):
        pose = {"position": list(map(float, place)), "orientation": turn.as_quat().tolist()}
        return {"header": header(t, parent), "child_frame_id": child, "pose": pose}

    mast, tilt, offset = Rotation.from_euler("z", 1), Rotation.from_euler("y", 0.4), np.array([0.5, 0, 0.3])
    with open(OUT / name, "wb") as file, Writer(file, compression=compression) as writer:
        parts = "".join(f";{'=' * 80};MSG: {kind};{text}" for kind, text in ROS.items())
        mounts, odometry, cloud = (
            writer.register_msgdef(k, (v + parts).replace(";", "\n")) for k, v in MESSAGES.items()
        )
        for t, place, angles, _ in steps():
            turn, ground = Rotation.from_euler("xyz", angles), np.array([*place[:2], 0.1 * place[0] - 0.2 * place[1]])
            point = (mast * tilt).inv().apply(turn.inv().apply(ground - place) - mast.apply(offset))
            fields = [{"name": axis, "offset": 4 + 8 * k, "datatype": 8, "count": 1} for k, axis in enumerate("xyz")]
            data = struct.pack("<" + "4x3d" * 3, *point, *[np.nan] * 3, 0, 0, 0)
            message = {"header": header(t, "lidar"), "height": 1, "width": 3, "fields": fields, "data": data}
            writer.write_message("/points", cloud, message | {"point_step": 28, "row_step": 84}, 0, 0)
            for topic in odometry_topics:
                writer.write_message(topic, odometry, stamped(t, "odom", "base_link", place, turn), 0, 0)
        chain = [stamped(0, "base_link", "mast", [0, 0, 0], mast), stamped(0, "mast", "lidar", offset, tilt)]
        writer.write_message("/tf_static", mounts, {"transforms": chain}, 0, 0)


OUT.mkdir(exist_ok=True)
tlog()
dataflash()
ulog()
bag("zstd.mcap", CompressionType.ZSTD, ["/odom"])
bag("lz4.mcap", CompressionType.LZ4, ["/odom", "/wheels"])
bag("plain.mcap", CompressionType.NONE, ["/odom"])
