"""Make tiny random transformers, to stand in for teachers."""

LETTERS = "abcdefghijklmnopqrstuvwxyz"


def make(folder, kind, labels=("O", "B-X", "I-X"), **settings):
    """Save a model of the class `kind`. Its pieces are letters, and it holds 48 of them."""
    import torch
    import transformers

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(pieces))
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 48}
    sizes |= {"vocab_size": len(pieces), "num_hidden_layers": 2, "num_attention_heads": 2}
    architecture = getattr(transformers, kind)
    config = architecture.config_class(pad_token_id=0, **sizes | settings)
    config.id2label = dict(enumerate(labels))
    torch.manual_seed(0)
    model = architecture(config)
    with torch.no_grad():  # so that a piece outweighs its place and its neighbours
        model.get_input_embeddings().weight *= 300
    model.save_pretrained(folder)
    return folder
