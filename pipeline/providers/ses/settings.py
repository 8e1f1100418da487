"""The settings of Amazon SES. Its credentials are AWS's usual ones, which botocore finds."""

import re
from typing import Annotated

from pydantic import AfterValidator
from pydantic_settings import NoDecode

from pipeline.base.settings import BaseUrl, Commas, RateSetting, Settings

_REGION = r"[a-z]{2,4}(?:-[a-z]+)+-[0-9]{1,2}"


def _like(pattern: str, advice: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


Region = Annotated[str, _like(_REGION, "write a region like eu-central-1")]
SetName = Annotated[str, _like(r"[\w-]{1,64}", "write its name, which has only letters, digits, - and _")]
TopicArn = Annotated[
    str,
    _like(
        rf"arn:aws[a-z-]*:sns:{_REGION}:[0-9]{{12}}:[\w-]{{1,256}}",
        "write each topic like arn:aws:sns:eu-central-1:123456789012:ses-events",
    ),
]


class SesSettings(Settings):
    ses_region: Region | None = None
    ses_url: BaseUrl | None = None
    ses_configuration_set: SetName | None = None
    ses_topic_arns: Annotated[list[TopicArn], NoDecode, Commas] = []
    ses_sns_url: BaseUrl | None = None
    ses_rate: RateSetting = None


def aws_url(service: str, region: str) -> str:
    return f"https://{service}.{region}.amazonaws.com" + (".cn" if region.startswith("cn-") else "")
