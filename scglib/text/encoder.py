"""A sentence-embedding model, run by ONNX Runtime."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from scglib.errors import InputError
from scglib.util.progress import Progress

GRAPH, TOKENIZER, POOLING = "onnx/model.onnx", "tokenizer.json", "1_Pooling/config.json"
MOST_PIECES = 128  # of a text. Its opening says what it is, and time grows faster than length


class Encoder:
    def __init__(self, name: str) -> None:
        """`name` is a folder, or a model on the Hugging Face Hub, laid out as the hub has them."""
        try:
            import huggingface_hub  # noqa: F401
            import onnxruntime
            import tokenizers
        except ImportError:
            raise InputError("--encoder needs a runtime: pip install 'scglib[encoder]'.") from None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side, which is quicker
        try:
            graph, tokenizer, pooling = (_fetched(name, own) for own in (GRAPH, TOKENIZER, POOLING))
            if not graph or not tokenizer:
                raise ValueError(
                    f"it has no {TOKENIZER if graph else GRAPH}, or that cannot be fetched. Give "
                    "--encoder an ONNX export, such as Xenova/all-MiniLM-L6-v2."
                )
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer)
            modes = json.loads(Path(pooling).read_bytes()) if pooling else {}
        except Exception as error:  # the three libraries' errors have no other base in common
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f'The encoder "{name}" cannot be loaded: {reason}') from None
        self._by_first_piece = (
            modes.get("pooling_mode_cls_token") or modes.get("pooling_mode") == "cls"
        )
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_PIECES)

    def encode(self, texts: Sequence[str], threads: int) -> np.ndarray:
        """Return a row for each text. It does not depend on the other texts, or on the threads."""
        progress, rows = Progress("Encoding", len(texts), threads), []
        with ThreadPoolExecutor(threads) as pool:
            for row in pool.map(self._encode, texts):
                rows.append(row)
                progress.advance()
        return np.array(rows)

    def _encode(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        inputs = {own.name: known[own.name] for own in self._session.get_inputs()}
        pieces = np.atleast_2d(self._session.run(None, inputs)[0][0])
        return pieces[0] if self._by_first_piece else pieces.mean(axis=0)


def _fetched(name: str, file: str) -> str | None:
    """Return the path of one of a model's files, if it has that."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HFValidationError

    if Path(name).is_dir():
        return str(Path(name, file)) if Path(name, file).is_file() else None
    try:
        return hf_hub_download(name, file)
    except HFValidationError:
        raise ValueError("it is no folder, and no name on the Hugging Face Hub.") from None
    except EntryNotFoundError:  # which a mirror, or a hub that is out of reach, may give too
        return None
