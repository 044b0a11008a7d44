import torch
from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedTokenizerFast
from trl import GRPOConfig, GRPOTrainer

from assay import load_run
from assay.callback import EvalOnSave
from assay.trl import Reward


def test_two_steps_of_grpo(tmp_path, watch_flags):
    words = ["<pad>", "<eos>", "?", r"\boxed{1}", r"\boxed{2}"]
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = AutoModelForCausalLM.from_config(
        LlamaConfig(vocab_size=len(words), pad_token_id=0, eos_token_id=1, **shape)
    )

    def chance_of_the_answer():
        with torch.no_grad():
            return model(torch.tensor([[2]], device=model.device)).logits[0, -1].softmax(-1)[4].item()

    before = chance_of_the_answer()
    trainer = GRPOTrainer(
        model=model,
        processing_class=PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", eos_token="<eos>"),
        reward_funcs=Reward(max_completion_length=1),
        # The second row has no answer, so half of each batch is unscored.
        train_dataset=Dataset.from_dict({"prompt": ["?", "?"], "answer": ["2", None]}),
        callbacks=[EvalOnSave(*watch_flags)],
        args=GRPOConfig(
            output_dir=tmp_path / "output",
            max_steps=2,
            num_generations=32,
            per_device_train_batch_size=64,
            max_completion_length=1,
            learning_rate=0.02,
            logging_steps=1,
            save_steps=1,
            use_cpu=not torch.cuda.is_available(),
            bf16=False,
            report_to="none",
        ),
    )
    trainer.train()

    steps = [entry for entry in trainer.state.log_history if "reward" in entry]
    assert [(0 < entry["rewards/assay/mean"] < 1, entry["assay/unscored"]) for entry in steps] == [(True, 0.5)] * 2
    print(f"chance of the right answer: {before:.2f} before, {chance_of_the_answer():.2f} after")
    assert chance_of_the_answer() > before
    assert [load_run(tmp_path / "output" / "assay" / f"step-{step}").reward[0] for step in (1, 2)] == [0, 1]
