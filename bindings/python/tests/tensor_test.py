"""weft.Tensor and weft.Message."""

import copy
import pickle
import unittest
import weakref

import numpy as np
import weft


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class TensorTest(unittest.TestCase):
    def test_every_element_type_is_shared(self):
        for code in "?bBhHiIlLefd":
            array = np.arange(6).reshape(2, 3).astype(code)
            tensor = weft.Tensor(array)
            self.assertEqual((tensor.shape, tensor.dtype), ((2, 3), array.dtype))
            self.assertTrue(np.shares_memory(tensor.numpy(), array))
            np.testing.assert_array_equal(tensor, array)

    def test_yuv_in_any_arrangement_reads_as_rgb(self):
        y, u, v = np.full((4, 6), 81, np.uint8), *np.full((2, 2, 3), 128, np.uint8)
        u[1, 2], v[1, 2] = 90, 240
        expected = np.full((4, 6, 3), 76)
        expected[2:, 4:] = 254, 0, 0
        for name, chroma in (
            ("nv12", np.dstack([u, v])),
            ("nv21", np.dstack([v, u])),
            ("i420", np.stack([u, v])),
        ):
            frame = np.vstack([y, chroma.reshape(2, 6)])
            np.testing.assert_array_equal(weft.from_yuv(frame, name), expected)
        turned = weft.from_yuv_planes(y.T[:5], u.T[:, ::-1], v.T[:, ::-1])
        np.testing.assert_array_equal(turned, np.rot90(expected, -1)[:5])
        self.assertEqual(weft.from_yuv_planes(y, u, v, "bt709_full").numpy()[0, 0, 0], 81)
        for call, cause in (
            (lambda: weft.from_yuv(y, "nv12"), "height \\* 3 / 2 rows"),
            (lambda: weft.from_yuv(frame, "yuyv"), "format must be"),
            (lambda: weft.from_yuv_planes(y, u, y), r"shape \(2, 3\)"),
            (lambda: weft.from_yuv_planes(y / 2, u, v), "uint8, not float64"),
        ):
            self.assertRaisesRegex(weft.Error, cause, call)

    def test_any_strides_give_the_same_elements(self):
        base = np.arange(5 * 7 * 3, dtype=np.int16).reshape(5, 7, 3)
        frozen = base.copy()
        frozen.flags.writeable = False
        unaligned = np.frombuffer(b"\0" + base.tobytes(), np.int16, offset=1)
        for array, is_shared in [
            (frozen, True),
            (base[1:4, 2:5], True),
            (base[::2], True),
            (base[..., ::-1], False),
            (base[::-1], False),
            (base.T, False),
            (np.broadcast_to(base[0], (4, 7, 3)), False),
            (base.astype(">i2"), False),
            (unaligned, False),
            (base[:0], False),
            (np.array(2.5), True),
        ]:
            with self.subTest(shape=array.shape, strides=array.strides):
                out = weft.Tensor(array).numpy()
                self.assertEqual(out.shape, array.shape)
                np.testing.assert_array_equal(out, array)
                self.assertEqual(np.shares_memory(out, array), is_shared)

    def test_a_view_is_read_only_and_a_copy_is_not(self):
        array = np.zeros(3)
        tensor = weft.Tensor(array)
        self.assertFalse(np.asarray(tensor).flags.writeable)
        np.array(tensor)[:] = 1
        self.assertFalse(array.any())
        self.assertEqual(np.asarray(tensor, np.uint8).dtype, np.uint8)

    def test_dlpack_shares_both_ways(self):
        array = np.arange(12, dtype=np.float32).reshape(3, 4)
        back = np.from_dlpack(weft.Tensor(OnlyDlpack(array)))
        self.assertTrue(np.shares_memory(back, array))
        np.testing.assert_array_equal(back, array)

    def test_an_array_lasts_as_long_as_a_view_of_it(self):
        array = np.arange(4)
        alive = weakref.ref(array)
        view = weft.Tensor(array).numpy()
        del array
        self.assertIsNotNone(alive())
        del view
        self.assertIsNone(alive())

    def test_it_pickles(self):
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(weft.Tensor([[1, 2]]))), [[1, 2]])

    def test_other_arrays_are_refused(self):
        for array, text in [(["a"], "<U1"), ([1j], "complex"), (np.zeros([1] * 9), "8")]:
            self.assertRaisesRegex(ValueError, text, weft.Tensor, array)


def hand():
    points = [{"x": 0.5, "y": 0.25, "z": -1}, {"x": 1, "visibility": 0}]
    return weft.Message("mediapipe.NormalizedLandmarkList", landmark=points)


class MessageTest(unittest.TestCase):
    def test_fields_have_defaults_and_presence(self):
        for message in hand(), pickle.loads(pickle.dumps(hand())), copy.deepcopy(hand()):
            self.assertEqual(np.asarray(message).dtype, np.float32)
            np.testing.assert_array_equal(message, [[0.5, 0.25, -1], [1, 0, 0]])
            self.assertEqual(message, hand())
            first, second = message.landmark
            self.assertEqual(first.type_name, "mediapipe.NormalizedLandmark")
            self.assertEqual((first.visibility, first.HasField("visibility")), (0, False))
            self.assertEqual((second.visibility, second.HasField("visibility")), (0, True))
            second.ClearField("visibility")
            second.y = np.float32(2)
            self.assertEqual(message.to_dict()["landmark"][1], {"x": 1, "y": 2})
            self.assertEqual(np.asarray(message)[1, 1], 2)
            self.assertNotEqual(message, hand())

    def test_numpy_takes_other_messages_for_objects(self):
        self.assertEqual(np.array(hand().landmark)[[1, 0]][0].x, 1)

    def test_merging_sets_fields_and_appends_to_lists(self):
        detection = weft.Message("mediapipe.Detection", score=[0.5], detection_id=1)
        detection.MergeFrom(weft.Message("mediapipe.Detection", score=[1], detection_id=2))
        self.assertEqual(detection.to_dict(), {"score": [0.5, 1], "detection_id": 2})
        self.assertEqual(detection.ByteSize(), 12)

    def test_the_formats_are_protobufs(self):
        message = weft.Message("mediapipe.Classification", index=3, label="é")
        self.assertEqual(message.SerializeToString(), b"\x08\x03\x1a\x02\xc3\xa9")
        self.assertEqual(type(message).FromString(b"\x08\x03").index, 3)
        self.assertEqual(str(hand().landmark[1]), "x: 1\nvisibility: 0\n")

    def test_an_inner_message_is_set_by_writing_to_it(self):
        detection = weft.Message("mediapipe.Detection")
        self.assertEqual(detection.location_data.relative_bounding_box.width, 0)
        self.assertEqual(detection.to_dict(), {})
        detection.location_data.relative_bounding_box.width = 1
        detection.score.append(0.5)
        inner = {"relative_bounding_box": {"width": 1}}
        self.assertEqual(detection.to_dict(), {"score": [0.5], "location_data": inner})

    def test_mistakes_are_refused(self):
        rect = "mediapipe.Rect"
        for mistake, kind, text in [
            (lambda: weft.Message("mediapipe.Rekt"), ValueError, rect),
            (lambda: weft.Message(rect, x=1), ValueError, "x_center"),
            (lambda: weft.Message(rect, width=1.5), TypeError, "int32"),
            (lambda: weft.Message(rect, width=2**31).SerializeToString(), ValueError, "width"),
            (lambda: weft.Message(rect).x, AttributeError, "no field"),
            (lambda: weft.Message.FromString(b"\xff", rect), ValueError, "not a serialized"),
            (lambda: weft.Message("mediapipe.Detection", label="cat"), TypeError, "list"),
        ]:
            self.assertRaisesRegex(kind, text, mistake)


if __name__ == "__main__":
    unittest.main()
