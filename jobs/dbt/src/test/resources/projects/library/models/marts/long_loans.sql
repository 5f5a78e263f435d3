select toUInt64(0) as loan_id where 0
