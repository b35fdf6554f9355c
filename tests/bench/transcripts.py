"""Made-up transcripts for the benchmark, in the proportions of real ones: about 160 KB for each prompt."""

import json
from pathlib import Path

PROMPTS_A_SESSION = 12


def store(home: Path, total_bytes: int) -> int:
    """Fills Claude Code's folder, and returns how many prompts were typed."""
    folder, source = (
        home / ".claude/projects/-kiln",
        'fn fire(kiln: &Kiln) -> &str {\n    "cone six"\n}\n' * 200,
    )
    folder.mkdir(parents=True)
    call = {"type": "tool_use", "name": "Write", "input": {"file_path": "kiln.rs", "content": source}}
    result = {"type": "tool_result", "content": source}
    step = [
        {"type": "assistant", "message": {"role": "assistant", "content": [call]}},
        {"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": source},
    ]
    snapshot = {"type": "attachment", "attachment": {"type": "prompt_snapshot", "text": source * 6}}
    work = "".join(json.dumps(record) + "\n" for record in [snapshot, *step * 3])
    prompts = total_bytes // len(work) + 1
    for i in range(prompts):
        session = str(i // PROMPTS_A_SESSION)
        message = {"role": "user", "content": f"Fire batch {i}, and let it cool."}
        typed = {"type": "user", "uuid": str(i), "sessionId": session, "cwd": "/kiln", "message": message}
        with (folder / f"{session}.jsonl").open("a") as transcript:
            transcript.write(json.dumps(typed) + "\n" + work)
    return prompts
