{% macro audit_schema() %}create database if not exists {{ target.schema }}_audit{% endmacro %}

{% macro newer(column) -%}
  {% if is_incremental() %}where {{ column }} > (select max({{ column }}) from {{ this }}){% endif %}
{%- endmacro %}

{% macro watermark(column) -%}
  {{ run_query('select max(' ~ column ~ ') from ' ~ this).columns[0][0] }}
{%- endmacro %}

{% macro compact() %}optimize table {{ this }}{% if not is_incremental() %} final{% endif %}{% endmacro %}

{% macro count_visit() %}{% do run_query('insert into lending.visits select 1') %}{% endmacro %}

{% test positive(model, column_name) %}select * from {{ model }} where {{ column_name }} <= 0{% endtest %}
