version: 2
exposures:
  - name: sales_dashboard
    label: Sales dashboard
    type: dashboard
    description: Sales, payments and stock by day, with how current each feed is.
    owner: {name: Commercial analytics, email: commercial@example.com}
    depends_on:
      - ref('daily_sales')
      - ref('daily_payments')
      - ref('stock_by_category')
      - ref('dim_dates')
      - ref('data_health')

  - name: finance_report
    label: Month-end finance report
    type: analysis
    description: Revenue by order. It reads order_amount, so it is on version 1 of fct_orders.
    owner: {name: Finance, email: finance@example.com}
    depends_on:
      - ref('fct_orders', v=1)

  - name: churn_model
    label: Churn model
    type: ml
    description: Scores how likely each customer is to stop ordering.
    owner: {name: Data science, email: data-science@example.com}
    depends_on:
      - ref('customer_metrics')
      - ref('dim_customers')
      - ref('fct_order_items')
      - ref('dim_products')
